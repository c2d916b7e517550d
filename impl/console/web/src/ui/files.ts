/** The files that were chosen in a form's input, each with its content as a data: URL. */
export function readFiles(files: File[]) {
  const read = (file: File) =>
    new Promise<{ file: File; url: string }>((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve({ file, url: reader.result as string });
      reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
      reader.readAsDataURL(file);
    });
  return Promise.all(files.map(read));
}

export const base64Of = (dataURL: string) => dataURL.split(",")[1] ?? "";
